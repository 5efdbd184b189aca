// Each handler opens the way for the next, and all three must be active at once.
//! isr = ["low:1:1", "middle:2:2", "high:3:3"]
//! irqs-at-start = "off"
//= confirmed assertion F
void enable_isr(int), disable_isr(int);
#include <assert.h>
int depth;

void high(void) { assert(depth < 2); } //@ F
void middle(void) { depth++; enable_isr(3); disable_isr(3); depth--; }
void low(void) { depth++; enable_isr(2); disable_isr(2); depth--; }
int main(void) { enable_isr(1); }
