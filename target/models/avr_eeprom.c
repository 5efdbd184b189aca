/* The functions of <avr/eeprom.h>. The EEPROM holds any value, and its addresses are not memory. */
#include <irqcheck_model.h>

u8 eeprom_read_byte(void) { return __irq_input(); }
u16 eeprom_read_word(void) { return __irq_input(); }
u32 eeprom_read_dword(void) { return __irq_input(); }
u32 eeprom_read_float(void) { return __irq_input(); }
void eeprom_write_byte(void) {}
void eeprom_write_word(void) {}
void eeprom_write_dword(void) {}
void eeprom_write_float(void) {}
void eeprom_update_byte(void) {}
void eeprom_update_word(void) {}
void eeprom_update_dword(void) {}
void eeprom_update_float(void) {}

void eeprom_read_block(volatile u8 *to, const void *from, size_t n)
{
    for (size_t i = 0; i < n; i++)
        to[i] = __irq_input();
}

void eeprom_write_block(const volatile u8 *from, void *to, size_t n)
{
    for (size_t i = 0; i < n; i++)
        (void)from[i];
}

void eeprom_update_block(const volatile u8 *from, void *to, size_t n) { eeprom_write_block(from, to, n); }
