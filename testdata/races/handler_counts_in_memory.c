// The handler gets to its write only after 20 turns of a loop whose counter outlives it.
//! isr = ["tick"]
//= confirmed access-order A B A
unsigned turns, total;

void tick(void) {
    while (turns < 20)
        turns++;
    total = 0; //@ B
}

int main(void) {
    total += 5; //@ A
}
