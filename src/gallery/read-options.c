#include "gallery/read-options.h"

static const ValueType value_types[] = {
    {.choice = {"bits", "Packed bits, byte for byte as stored"}, .kind = TYPE_BITS},
    {.choice = {"words", "Packed bits in integers, each taken as a number"}, .kind = TYPE_WORDS},
    {.choice = {"offset-bits", "Packed bits less 128, in int8"}, .kind = TYPE_OFFSET_BITS},
    {.choice = {"bool", "A bit a value, set where the value is above zero"}, .kind = TYPE_BOOL},
    {.choice = {"uint8", "Whole numbers from 0 to 255"}, .element = ELEMENT_UINT8},
    {.choice = {"int8", "Whole numbers from -128 to 127"}, .element = ELEMENT_INT8},
    {.choice = {"float16", "Half-precision floats, rounded if need be"}, .element = ELEMENT_FLOAT16},
    {.choice = {"float32", "Single-precision floats, rounded if need be"}, .element = ELEMENT_FLOAT32},
    {.choice = {"float64", "Double-precision floats"}, .element = ELEMENT_FLOAT64},
};

static const Answer headers[] = {
    {.choice = {"yes", "The table's first line names its columns"}, .value = HEADER_YES},
    {.choice = {"no", "The table's first line is a record"}, .value = HEADER_NO},
};

static const Answer bit_orders[] = {
    {.choice = {"msb", "The first bit is a byte's highest, as np.packbits has it"}, .value = BIT_ORDER_MSB},
    {.choice = {"lsb", "The first bit is a byte's lowest, as RDKit and FPS have it"}, .value = BIT_ORDER_LSB},
};

static const Answer decimal_marks[] = {
    {.choice = {"point", "1.250 is one and a quarter"}, .value = '.'},
    {.choice = {"comma", "1,250 is one and a quarter"}, .value = ','},
};

const Choices value_type_choices = CHOICES("type", value_types);
const Choices header_choices = CHOICES("answer", headers);
const Choices bit_order_choices = CHOICES("bit order", bit_orders);
const Choices decimal_mark_choices = CHOICES("decimal mark", decimal_marks);
