// A loop with a known trip count runs to its end, whatever holds its counter.
//! isr = ["tick"]
//= confirmed access-order A B A
int i, table[500];

void tick(void) { table[499] = 1; } //@ B

int main(void) {
    for (i = 0; i < 500; i++)
        table[i] += i; //@ A
}
