//! isr = ["low:1:1", "high:2:2"]
//! irqs-at-start = "off"
//= access-order: line 17 never accesses x between line 10 and the next access to it: armed is 0 at line 16
void enable_isr(int), disable_isr(int);
volatile int x, armed = 1;

int main(void) {
	enable_isr(1);
	int sum = 0;
	sum += x;
	return sum + x;
}
void low(void) { EITHER(armed = 0; enable_isr(2);, enable_isr(2); armed = 0;) }

void high(void) {
	if (armed)
		x = 1;
}
