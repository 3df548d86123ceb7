/* Drivers and libraries may end the process themselves, and seldom say what to do about it. */
#pragma once

/* From here on, such an end is followed by its likely cause. */
void last_words_prepare(void);
/* Call again once a driver is loaded, since PoCL takes the signals over. */
void last_words_claim_signals(void);
/* The command has returned, so any exit is Riffle's own. */
void last_words_withdraw(void);
