/* Drivers and libraries may end the process themselves, and seldom say what to do about it. */
#pragma once

/* From here on, such an end is followed by its likely cause. */
void crash_hints_prepare(void);
/* Call again once a driver is loaded, since PoCL takes the signals over. */
void crash_hints_claim_signals(void);
/* The command has returned, so any exit is Riffle's own. */
void crash_hints_withdraw(void);
