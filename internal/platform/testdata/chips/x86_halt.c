//! target = "x86"
//! isr = ["key"]
//? pressed
/* Only an interrupt that is enabled ends hlt. A halt for good is no fault. */
volatile char pressed, fatal;
void key(void) { pressed = 1; fatal = *(volatile char *)0x1000; }
int main(void)
{
    for (;;) {
        __asm__ volatile("cli");
        if (fatal)
            for (;;) __asm__ volatile("hlt");
        if (!pressed) {
            if (FIXED) __asm__ volatile("sti; hlt"); else __asm__ volatile("hlt");
        }
        __asm__ volatile("sti");
    }
}
