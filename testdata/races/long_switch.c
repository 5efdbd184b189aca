// A switch long enough to be halved takes each case, each range and the default as a chain would.
//! isr = ["tick"]
//= confirmed assertion A
void assert(int);
int rand(void);
void tick(void) {}

#define CASE(k) case (k) * 17 % 41 * 7 - 140: return (k) * 17 % 41;
#define FOUR(k) CASE(k) CASE(k + 1) CASE(k + 2) CASE(k + 3)
#define TWENTY(k) FOUR(k) FOUR(k + 4) FOUR(k + 8) FOUR(k + 12) FOUR(k + 16)

static int pick(int n) {
  switch (n) {
    TWENTY(0) TWENTY(20) CASE(40)
    case 1 ... 6: return 100;
    default: return -1;
  }
}

int main(void) {
  int right = 0;
  for (int n = -150; n < 150; n++) {
    int listed = n >= -140 && n <= 140 && n % 7 == 0;
    right += pick(n) == (listed ? n / 7 + 20 : n >= 1 && n <= 6 ? 100 : -1);
  }
  assert(right != 300); //@ A
}
