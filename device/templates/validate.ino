// Checks the model on this board. Open the serial monitor at 9600 baud.
#include <$name.h>

struct TestCase {
  ${name}_row row;
  int answer;
};

// In flash. Each row is $origin.
const TestCase TEST_CASES[] PROGMEM = {
$rows
};

void printLabelText(int labelNumber) {
  switch (labelNumber) {
$cases
  }
}

void setup() {
  Serial.begin(9600);
  while (!Serial) {
  }

  long correctCount = 0;
  long wrongCount = 0;
  for (size_t caseIndex = 0; caseIndex < sizeof TEST_CASES / sizeof *TEST_CASES; caseIndex++) {
    TestCase testCase;
    memcpy_P(&testCase, &TEST_CASES[caseIndex], sizeof testCase);
    // To let noise choose at undecided branches, add analogRead(0) as a last argument.
    int modelDecision = $name($arguments);
    if (modelDecision == testCase.answer) {
      correctCount++;
    } else {
      wrongCount++;
    }
    Serial.print(F("Decision = "));
    printLabelText(modelDecision);
    Serial.print(F(" | Answer = "));
    printLabelText(testCase.answer);
    Serial.println();
  }
  Serial.println();
  Serial.print(F("Correct = "));
  Serial.print(correctCount);
  Serial.print(F(" | Wrong = "));
  Serial.println(wrongCount);
}

void loop() {
}
