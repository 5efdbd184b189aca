struct job { char finished; } first, second, *volatile current;
void pause(void);
void isr(void) {
    if (current == &first) current = &second;
    else if (current) { current->finished = 1; current = 0; }
}
void main(void) {
    current = &first;
    pause();
    disable_isr(1);
#if BROKEN != 1 /* it cancels whichever job has followed */
    if (current == &first)
#endif
        current = 0;
    enable_isr(1);
    for (;;) {}
}
