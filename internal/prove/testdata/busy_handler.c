//! target = "avr"
//! mcu = "atmega328p"
//= access-order: while an earlier arrival of it is on its way to line 11, because it does not pass the test at line 7
volatile char busy, steps;
void claim(void) { busy = 1; }
__attribute__((signal)) void __vector_16(void) {
	if (busy)
		return;
	EITHER(claim(); __asm__("sei");, __asm__("sei");)
	char before = steps;
	steps = before + 1;
	busy = 0;
}

int main(void) {
	*(volatile char *)0x6E = 1;
	__asm__("sei");
}
