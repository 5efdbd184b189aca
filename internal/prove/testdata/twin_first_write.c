//! isr = ["show"]
//= order: line 11 always writes the same bytes before line 12 does
volatile unsigned char modes[2], seen;
int rand(void);

void show(void) { seen = modes[1]; }

int main(void) {
    int slot = rand() & 1;
    int other = EITHER(slot, 1 - slot);
    modes[EITHER(slot, other)] = 1;
    modes[slot] = 2;
}
