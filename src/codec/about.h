/* An instance's name and labels, which tell jobs apart and mean nothing to a solver. */
#ifndef CODEC_ABOUT_H
#define CODEC_ABOUT_H

#include "codec/shape.h"

member_fn about_read_name, about_read_labels;

#endif
