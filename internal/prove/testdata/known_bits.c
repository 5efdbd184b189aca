//! isr = ["tick"]
//= access-order: never touch the same byte
volatile unsigned char table[16];
int rand(void);

void tick(void) { table[EITHER(4, 8)] = 1; }

int main(void) {
    int first = table[(rand() & 1) | (rand() & 1) << 3];
    return first + table[(rand() & 1) | (rand() & 1) << 3];
}
