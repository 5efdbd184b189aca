// The race lies behind a loop of unknown length that has to run for a long time.
//! isr = ["tick"]
//= confirmed access-order A B A
int clock_is_stable(void);
unsigned total;

void tick(void) { total = 0; } //@ B

int main(void) {
    unsigned waited = 0;
    while (!clock_is_stable())
        waited++;
    if (waited > 5000)
        total += 5; //@ A
}
