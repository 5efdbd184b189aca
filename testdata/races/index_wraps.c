// An index so large that its offset wraps round is out of bounds, not another way to element 2.
//! isr = ["tick"]
//= confirmed access-order C B D
int rand(void);
int table[5];

void tick(void) { table[2] = 1; } //@ B

int main(void) {
    int i = rand();
    if (i != 2)
        table[i] = 9;
    else
        table[i] = 7; //@ C
    return table[2]; //@ D
}
