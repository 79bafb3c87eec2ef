// Labels a sensor's readings as they come. Open the serial monitor at 9600 baud.
#define ID3_SMOOTH 3  // the label changes only for one that more of the last 3 windows gave
#include <$name.h>

const unsigned long MICROS_A_SAMPLE = $period;  // $rate

${name}_stream stream;
unsigned long lastSample;

// Put your sensor here, with the axes and units of the recordings. For decimals, use float and ${name}_push.
void readSensor(int32_t reading[]) {
$readings
}

void setup() {
  Serial.begin(9600);
  lastSample = micros();
}

void loop() {
  if (micros() - lastSample < MICROS_A_SAMPLE) return;
  lastSample += MICROS_A_SAMPLE;

  int32_t reading[${name}_axes];
  readSensor(reading);
  const int label = ${name}_push_whole(&stream, reading);
  if (label != ${name}_waiting) Serial.println(${name}_label(label));
}
