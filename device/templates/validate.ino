// Checks the model on this board. Open the serial monitor at 9600 baud.
#include <$name.h>

struct TestCase {
  $row;
  $type answer;
};

// In flash. Each row is $origin.
const TestCase TEST_CASES[] PROGMEM = {
$rows
};
const size_t CASE_COUNT = sizeof TEST_CASES / sizeof *TEST_CASES;

$scoring
void setup() {
  Serial.begin(9600);
  while (!Serial) {
  }

  for (size_t caseIndex = 0; caseIndex < CASE_COUNT; caseIndex++) {
    TestCase testCase;
    memcpy_P(&testCase, &TEST_CASES[caseIndex], sizeof testCase);
    $type modelDecision = $call;$hint
    score(modelDecision, testCase.answer);
    Serial.print(F("Decision = "));
    printAnswer(modelDecision);
    Serial.print(F(" | Answer = "));
    printAnswer(testCase.answer);
    Serial.println();
  }
  Serial.println();
  printScore();
  Serial.println();
}

void loop() {
}
