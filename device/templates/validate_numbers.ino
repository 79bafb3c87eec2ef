// Numbers are whole, in units of ten to the power ${name}_exponent.
uint64_t errorSum = 0;

void printDigits(uint32_t digits, int lastPower) {
  if (digits >= 10 || lastPower < 0) printDigits(digits / 10, lastPower + 1);
  if (lastPower == -1) Serial.print('.');
  Serial.print(digits % 10);
}

void printAnswer(int32_t scaled) {
  if (scaled < 0) Serial.print('-');
  printDigits(labs(scaled), ${name}_exponent);
  for (int zeros = ${name}_exponent; scaled && zeros > 0; zeros--) Serial.print('0');
}

void score(int32_t modelDecision, int32_t answer) {
  errorSum += modelDecision > answer ? (uint32_t)modelDecision - answer : (uint32_t)answer - modelDecision;
}

void printScore() {
  Serial.print(F("Mean absolute error = "));
  printAnswer((errorSum + CASE_COUNT - 1) / CASE_COUNT);  // rounded up, so that 0 means no error at all
}
