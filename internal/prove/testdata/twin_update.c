//! isr = ["clear"]
//= multi-variable: after line 10, line 10 always accesses the same bytes before line 10 is reached
volatile unsigned char marks[2];
int rand(void);

void clear(void) { marks[0] = marks[1] = 0; }

int main(void) {
    int slot = rand() & 1;
    EITHER(marks[slot] |= 1, marks[1 - slot] = marks[slot] | 1);
}
