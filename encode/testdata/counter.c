volatile int count;
void tick(void) { count = 0; }
int main(void) { count++; }
