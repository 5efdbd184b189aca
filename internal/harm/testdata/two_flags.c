volatile char finished, bad;
int crc(void);
void keep(void), drop(void);
void isr(void) { if (!finished) { bad = crc() != 0; finished = 1; } }
void main(void) {
    for (;;) {
#if BROKEN == 1 /* the result is tested before it is there */
        if (bad) drop(); else if (finished) keep();
#else
        if (finished) { if (bad) drop(); else keep(); }
#endif
    }
}
