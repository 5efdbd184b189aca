volatile struct { int x, y; } points[8];
volatile unsigned in, taken;
int sample(void);
void plot(int, int);
void isr(void) {
#if BROKEN == 1 /* one slot too many */
    if (in - taken > 8) return;
#else
    if (in - taken >= 8) return;
#endif
    points[in % 8].x = sample();
    points[in % 8].y = sample();
    in++;
}
void main(void) { for (;;) if (in != taken) { plot(points[taken % 8].x, points[taken % 8].y); taken++; } }
