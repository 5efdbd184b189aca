//! isr = ["tick:1:1"]
//= assertion: the assertion at line 7 holds whenever it is reached
#include <assert.h>
void enable_isr(int), disable_isr(int);
volatile char phase;

void tick(void) { assert(phase != 2); }
void calm(void) { phase = 1; }

int main(void) {
	for (;;) {
		disable_isr(1);
		phase = 2;
		EITHER(calm(); enable_isr(1);, enable_isr(1); calm();)
	}
}
