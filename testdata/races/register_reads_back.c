// The race needs a register that does not hold what was written to it.
//! isr = ["tick"]
//= possible access-order A B A
#define STATUS (*(volatile unsigned *)0x40000000)
unsigned total;

void tick(void) { total = 0; } //@ B

int main(void) {
    STATUS = 0;
    if (STATUS & 1)
        total++; //@ A
}
