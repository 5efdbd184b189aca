//! isr = ["tick"]
//= confirmed access-order A B A
int rand(void);
int table[10000];

void tick(void) { table[7777] = 1; } //@ B

int main(void) {
    int i = rand() % 10000;
    table[i]++; //@ A
}
