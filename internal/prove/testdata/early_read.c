//! isr = ["tick"]
//= order: line 6 never reads period before
volatile int period;
volatile char ready = 0;

int tick(void) { return ready ? period : 0; }

int main(void) { EITHER(period = 5; ready = 1;, ready = 1; period = 5;) }
