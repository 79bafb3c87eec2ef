long correctCount = 0;

void printAnswer(int labelNumber) {
  switch (labelNumber) {
$cases
  }
}

void score(int modelDecision, int answer) {
  correctCount += modelDecision == answer;
}

void printScore() {
  Serial.print(F("Correct = "));
  Serial.print(correctCount);
  Serial.print(F(" | Wrong = "));
  Serial.print((long)CASE_COUNT - correctCount);
}
