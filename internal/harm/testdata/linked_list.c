struct node { struct node *next; volatile char queued; } nodes[2], *volatile queue;
unsigned pick(void);
void isr(void) { struct node *n = queue; if (n) { queue = n->next; n->queued = 0; } }
void main(void) {
    for (;;) {
        struct node *n = &nodes[pick() & 1];
        if (n->queued) continue;
#if BROKEN != 1 /* error: a node that has been taken off is linked in again */
        disable_isr(1);
#endif
        n->queued = 1;
        n->next = queue;
        queue = n;
        enable_isr(1);
    }
}
