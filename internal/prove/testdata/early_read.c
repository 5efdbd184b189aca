//! isr = ["tick"]
//= order: line 6 never reads period before
volatile int period;
volatile char idle = 1;

int tick(void) { return idle ? 0 : period; }

int main(void) { EITHER(period = 5; idle = 0;, idle = 0; period = 5;) }
