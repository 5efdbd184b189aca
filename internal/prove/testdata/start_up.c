//! isr = ["tick"]
//= invalid-access: the address at line 8 is valid whenever it is used
volatile int counter, *volatile target;
volatile char ready;

void tick(void) {
	if (ready)
		*target = 1;
}

int main(void) { EITHER(target = &counter; ready = 1;, ready = 1; target = &counter;) }
