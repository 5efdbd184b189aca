//! target = "avr"
//! mcu = "atmega328p"
//= lost-wakeup: once line 8 has come after line 15, the sleep at line 16 never follows
volatile char event, paused;

__attribute__((signal)) void __vector_16(void) {
	if (!paused)
		event = 1;
}

int main(void) {
	*(volatile char *)0x6E = 1;
	__asm__("sei");
	paused = EITHER(1, 0);
	if (!event)
		__asm__("sleep");
	paused = !paused;
}
