// A pointer to one arrival's local does not reach the local of the next.
//! isr = ["tick"]
//= confirmed invalid-access A
int *last, seen;

void tick(void) {
    int own = 1;
    if (last)
        seen = *last; //@ A
    last = &own;
}

int main(void) {}
