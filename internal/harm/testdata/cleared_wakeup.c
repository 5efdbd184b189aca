volatile char complete;
void transfer(void), consume(void);
void isr(void) { complete = 1; }
void main(void) {
    for (;;) {
#if BROKEN == 1 /* the answer may have come already */
        transfer();
        complete = 0;
#else
        complete = 0;
        transfer();
#endif
        while (!complete) {}
        consume();
    }
}
