// A window at the top of main still knows what only main writes.
//! isr = ["tick"]
//= confirmed access-order C B C
//= confirmed access-order D B C
unsigned stage = 1, total;

void tick(void) {
    if (stage * stage == 9)
        total = 0; //@ B
}

int main(void) {
    total += 5;
    total = 3; //@ D
    stage = 3;
    total *= 2; //@ C
}
