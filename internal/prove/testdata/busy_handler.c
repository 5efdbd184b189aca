//! target = "avr"
//! mcu = "atmega328p"
//= access-order: line 11 never accesses steps between line 10 and the next access to it: busy is 1 at line 7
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
