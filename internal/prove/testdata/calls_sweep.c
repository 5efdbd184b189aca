//! isr = ["tick"]
//= access-order: main never gets from line 10 to line 12 without another access to settings
volatile unsigned char settings[40], sum;
int rand(void);

void tick(void) { sum = settings[33]; }
void save(volatile unsigned char *from, int size) { while (size--) sum = *from++; }

int main(void) {
    settings[33] = 1;
    save(settings, EITHER(40, 33));
    settings[33] = 2;
    save(settings + 1, 2);
}
