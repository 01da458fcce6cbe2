package caffe

import (
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// A schema is the fields of a message that are read, by number.
type schema map[protowire.Number]field

type field struct {
	name    string
	kind    kind
	words   []string // an enumeration's names, by value
	message schema
}

type kind int

const (
	integer kind = iota
	float
	text
	nested
	blob
	oldestLayer
)

func group(name string, message schema) field {
	return field{name: name, kind: nested, message: message}
}

func flag(name string) field { return field{name: name, words: []string{"false", "true"}} }

var (
	convolution = group("convolution_param", schema{
		1: {name: "num_output"}, 2: flag("bias_term"), 3: {name: "pad"}, 4: {name: "kernel_size"}, 5: {name: "group"},
		6: {name: "stride"}, 9: {name: "pad_h"}, 10: {name: "pad_w"}, 11: {name: "kernel_h"}, 12: {name: "kernel_w"},
		13: {name: "stride_h"}, 14: {name: "stride_w"}, 16: {name: "axis"}, 18: {name: "dilation"},
	})
	pooling = group("pooling_param", schema{
		1: {name: "pool", words: []string{"MAX", "AVE", "STOCHASTIC"}}, 2: {name: "kernel_size"}, 3: {name: "stride"},
		4: {name: "pad"}, 5: {name: "kernel_h"}, 6: {name: "kernel_w"}, 7: {name: "stride_h"}, 8: {name: "stride_w"},
		9: {name: "pad_h"}, 10: {name: "pad_w"}, 12: flag("global_pooling"), 13: {name: "round_mode", words: []string{"CEIL", "FLOOR"}},
	})
	lrn = group("lrn_param", schema{
		1: {name: "local_size"}, 2: {name: "alpha", kind: float}, 3: {name: "beta", kind: float},
		4: {name: "norm_region", words: []string{"ACROSS_CHANNELS", "WITHIN_CHANNEL"}}, 5: {name: "k", kind: float},
	})
	innerProduct = group("inner_product_param", schema{1: {name: "num_output"}, 2: flag("bias_term"), 5: {name: "axis"}, 6: flag("transpose")})
	dropout      = group("dropout_param", schema{1: {name: "dropout_ratio", kind: float}})
	relu         = group("relu_param", schema{1: {name: "negative_slope", kind: float}})
	softmax      = group("softmax_param", schema{2: {name: "axis"}})

	newLayer = schema{
		1: {name: "name", kind: text}, 2: {name: "type", kind: text}, 3: {name: "bottom", kind: text}, 4: {name: "top", kind: text},
		7: {kind: blob}, 106: convolution, 108: dropout, 117: innerProduct, 118: lrn, 121: pooling, 123: relu, 125: softmax,
	}
	oldLayer = schema{
		1: {kind: oldestLayer}, 2: {name: "bottom", kind: text}, 3: {name: "top", kind: text}, 4: {name: "name", kind: text},
		5: {name: "type", words: oldTypes}, 6: {kind: blob},
		10: convolution, 12: dropout, 17: innerProduct, 18: lrn, 19: pooling, 30: relu, 39: softmax,
	}
)

// oldTypes are the types of the older format by number, under their newer names.
var oldTypes = strings.Split(" Accuracy BNLL Concat Convolution Data Dropout EuclideanLoss Flatten HDF5Data HDF5Output Im2col"+
	" ImageData InfogainLoss InnerProduct LRN MultinomialLogisticLoss Pooling ReLU Sigmoid Softmax SoftmaxWithLoss Split TanH"+
	" WindowData Eltwise Power SigmoidCrossEntropyLoss HingeLoss MemoryData ArgMax Threshold DummyData Slice MVN AbsVal Silence"+
	" ContrastiveLoss Exp Deconvolution", " ")

// newerType returns the newer name for one such as INNER_PRODUCT.
func newerType(old string) string {
	if old == "SOFTMAX_LOSS" {
		return "SoftmaxWithLoss"
	}
	if i := slices.IndexFunc(oldTypes, func(name string) bool { return strings.EqualFold(name, strings.ReplaceAll(old, "_", "")) }); i >= 0 {
		return oldTypes[i]
	}
	return old
}

func (f field) spell(value uint64) string {
	if value < uint64(len(f.words)) {
		return f.words[value]
	}
	return strconv.FormatInt(int64(value), 10)
}
