#pragma once

#include "diagnose/operation-table.h"

/* Gives each device of the table its cached link rate, where it has one. */
void use_cached_links(OperationTable *table);
