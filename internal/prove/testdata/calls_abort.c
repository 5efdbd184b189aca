//! isr = ["stop"]
//= access-order: the next access to speed is never that of line 17
volatile unsigned char requests, aborted;
volatile int speed, seen;
int rand(void);
void disable_isr(int), enable_isr(int);

void stop(void) { requests |= 1; seen = speed; }
void request(int what) { disable_isr(-1); requests |= what; enable_isr(-1); }
void serve(void) { for (int i = rand() & 1; i; i--) seen = 0; if (requests & 4) aborted = 1; }

int probe(void) {
    speed = 1;
    request(EITHER(4, rand() & 1 ? 4 : 2));
    return rand();
}
void resume(void) { speed = 2; }

int main(void) {
    for (;;) {
        if (rand()) probe();
        serve();
        if (aborted) { speed = 0; requests = aborted = 0; }
        resume();
    }
}
