/* Asks before Try Fix runs a traced program again. */
#pragma once

#include "page/page.h"
#include "record/invocation.h"

/* `repeats` is the number of timed runs each way. */
typedef void (*CureAnswerFunc)(Page *page, Invocation *invocation, guint repeats);

/* `known` is how the program was run, or NULL, and then the user must say. Calls `on_agreed` only if the user agrees.
 */
void cure_question_ask(Page *page, const TraceFacts *facts, const Invocation *known, CureAnswerFunc on_agreed);
