// The handler touches the total only from its thousandth arrival on.
//! isr = ["tick"]
//= possible access-order A B A
unsigned ticks, total;

void tick(void) {
    if (++ticks >= 1000)
        total = 0; //@ B
}

int main(void) {
    total += 5; //@ A
}
