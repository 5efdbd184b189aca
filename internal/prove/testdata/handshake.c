//! isr = ["receive"]
//= access-order: line 8 never accesses message between line 17 and the next access to it: full is 1 at line 7
volatile int full, message;

void receive(void) {
	static int count;
	if (!full) {
		message = ++count;
		full = 1;
	}
}

int main(void) {
	for (;;) {
		while (!full) {}
		EITHER(, full = 0;)
		volatile int low = message;
		volatile int high = message;
		full = 0;
	}
}
