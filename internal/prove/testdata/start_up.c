//! isr = ["tick"]
//= invalid-access: the address at line 8 is valid whenever it is used
volatile int counter, *volatile target;
volatile char idle = 1;

void tick(void) {
	if (!idle)
		*target = 1;
}

int main(void) { EITHER(target = &counter; idle = 0;, idle = 0; target = &counter;) }
