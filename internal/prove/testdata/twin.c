//! isr = ["paint"]
//= access-order: after line 10, line 10 always accesses the same bytes before line 14 is reached
volatile unsigned char pixels[4];
int rand(void);

void paint(void) { pixels[1] = 7; }

void set(int column) {
    int other = EITHER(column, rand() & 3);
    EITHER(pixels[column] |= 1, pixels[other] = pixels[column] | 1);
}
int main(void) {
    set(rand() & 3);
    return pixels[1];
}
