//! isr = ["stamp"]
//= order: after line 8, the handler itself writes the same bytes at line 9
volatile unsigned char times[2], before;
int rand(void);

void stamp(void) {
    int slot = rand() & 1;
    before = times[slot];
    EITHER(, if (rand())) times[slot] = 5;
}

int main(void) { times[1] = 1; }
