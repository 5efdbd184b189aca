//! isr = ["tick:1:1"]
//= confirmed access-order A B A
//= refuted access-order C D C
void enable_isr(int), disable_isr(int);
int open, guarded;

void tick(void) {
    open = 7; //@ B
    guarded = 7; //@ D
}

int main(void) {
    open++; //@ A
    disable_isr(1);
    guarded++; //@ C
    enable_isr(1);
}
