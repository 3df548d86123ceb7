/* Saves a recording, and asks before one that only the window holds is lost. */
#pragma once

#include "model/recording.h"
#include "page/page.h"

/* What the user asked for, which must wait for an answer. */
typedef struct {
  void (*func)(Page *page, gpointer data);
  gpointer data;
  GDestroyNotify free; /* of `data`, whether or not `func` was called; or NULL */
} NextStep;

/* Asks for a file, and writes the recording there. */
void recording_save_as(Recording *recording, Page *page);
/* Takes the step at once if `recording` is NULL, saved or kept among the runs. Otherwise it asks, and takes the step
 * only once the user has given the recording up, or its file has been written. */
void unsaved_ask(Page *page, Recording *recording, NextStep step);
/* The same for a program that is still being recorded, which cannot be saved yet. */
void unsaved_ask_while_recording(Page *page, NextStep step);
/* The same for a recording on whose program the cures are being tried. It asks even if that is saved. */
void unsaved_ask_while_trying(Page *page, Recording *recording, NextStep step);
/* Where nobody can be asked: writes the trace in the user's state folder, and puts it among the recent files. */
void unsaved_rescue(Page *page, Trace *trace);
