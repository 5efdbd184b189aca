// The pointer may dangle or miss, and the access is still torn where it does not.
//! isr = ["high:3:1", "low:1:2"]
//! atomic-bytes = 2
//= confirmed torn A B A
//= confirmed torn C A C
volatile int x = 1;
volatile int *volatile p = &x;

void high(void) { int seen = x; } //@ B
void low(void) { *p = 0; } //@ A

int main(void) {
    volatile int own = 0;
    p = &own; //@ C
}
