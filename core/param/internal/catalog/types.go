package catalog

// A declaration lists its fields as [id=]name[:kind]. An id that is left out
// follows the one before. The kinds are f for a float, s for a string, I and F
// for arrays, and B for [FloatBits]; a field with none is an int.
type declaration struct {
	name   string
	flow   Flow
	fields string
}

const (
	window1D = "1=kernel_w dilation_w stride_w pad_left 15=pad_right "
	window2D = window1D + "11=kernel_h dilation_h stride_h pad_top 16=pad_bottom "
	window3D = window2D + "17=pad_behind 21=kernel_d dilation_d stride_d pad_front "

	filter   = "0=num_output 5=bias_term weight_data_size 9=activation_type activation_params:F "
	grouped  = " 7=group"
	conv1D   = filter + window1D + "18=pad_value:f dynamic_weight"
	conv2D   = filter + window2D + "8=int8_scale_term 18=pad_value:f dynamic_weight"
	conv3D   = filter + window3D + "18=pad_value:f"
	deconv1D = filter + window1D + "18=output_pad_right 20=output_w 28=dynamic_weight"
	deconv2D = filter + window2D + "18=output_pad_right output_pad_bottom output_w output_h 28=dynamic_weight"
	deconv3D = filter + window3D + "18=output_pad_right output_pad_bottom output_pad_behind 25=output_w output_h output_d"

	pool1D = "pooling_type kernel_w stride_w pad_left global_pooling pad_mode avgpool_count_include_pad adaptive_pooling out_w 14=pad_right "
	pool2D = pool1D + "11=kernel_h stride_h pad_top 15=pad_bottom 18=out_h "
	pool3D = pool2D + "16=pad_behind 21=kernel_d stride_d pad_front 28=out_d"

	extent    = "w h c 11=d "
	offsets   = "woffset hoffset coffset 13=doffset 9=starts:I 11=axes:I "
	recurrent = "num_output weight_data_size direction 8=int8_scale_term "
	yolo      = "num_class num_box confidence_threshold:f nms_threshold:f biases:F "
	variances = "variance_0:f variance_1:f variance_2:f variance_3:f "
	region    = "pooled_width pooled_height spatial_scale:f "
)

// declarations are in the order of the types' numbers.
var declarations = [...]declaration{
	{"AbsVal", SameShape, ""},
	{"ArgMax", Unary, "out_max_val topk"},
	{"BatchNorm", SameShape, "channels eps:f"},
	{"Bias", SameShape, "bias_data_size"},
	{"BNLL", SameShape, ""},
	{"Concat", General, "axis"},
	{"Convolution", General, conv2D},
	{"Crop", General, offsets + "3=outw outh outc woffset2 hoffset2 coffset2 10=ends:I 14=outd doffset2 19=starts_expr:s ends_expr:s axes_expr:s"},
	{"Deconvolution", General, deconv2D},
	{"Dropout", SameShape, "scale:f"},
	{"Eltwise", General, "op_type coeffs:F"},
	{"ELU", SameShape, "alpha:f"},
	{"Embed", Unary, "num_output input_dim bias_term weight_data_size 18=int8_scale_term"},
	{"Exp", SameShape, "base:f scale:f shift:f"},
	{"Flatten", Unary, ""},
	{"InnerProduct", Unary, "num_output bias_term weight_data_size 8=int8_scale_term activation_type activation_params:F"},
	{"Input", Source, extent},
	{"Log", SameShape, "base:f scale:f shift:f"},
	{"LRN", SameShape, "region_type local_size alpha:f beta:f bias:f"},
	{"MemoryData", Source, extent + "21=load_type"},
	{"MVN", SameShape, "normalize_variance across_channels eps:f"},
	{"Pooling", Unary, pool2D},
	{"Power", SameShape, "power:f scale:f shift:f"},
	{"PReLU", SameShape, "num_slope"},
	{"Proposal", General, "feat_stride base_size pre_nms_topN after_nms_topN nms_thresh:f min_size"},
	{"Reduction", Unary, "operation reduce_all coeff:f axes:I keepdims fixbug0"},
	{"ReLU", SameShape, "slope:f"},
	{"Reshape", General, extent + "6=shape_expr:s 12=input_batch_axis output_batch_axis"},
	{"ROIPooling", General, region},
	{"Scale", General, "scale_data_size bias_term"},
	{"Sigmoid", SameShape, ""},
	{"Slice", General, "slices:I axis indices:I"},
	{"Softmax", SameShape, "axis fixbug0"},
	{"Split", General, ""},
	{"SPP", Unary, "pooling_type pyramid_height"},
	{"TanH", SameShape, ""},
	{"Threshold", SameShape, "threshold:f"},
	{"Tile", Unary, "axis tiles repeats:I"},
	{"RNN", General, recurrent},
	{"LSTM", General, recurrent + "3=hidden_size"},
	{"BinaryOp", General, "op_type with_scalar b:f"},
	{"UnaryOp", SameShape, "op_type"},
	{"ConvolutionDepthWise", General, conv2D + grouped},
	// ncnn calls id 4 "type", which in Lua is a method of every dictionary.
	{"Padding", Unary, "top bottom left right pad_type value:f per_channel_pad_data_size front behind"},
	{"Squeeze", Unary, "squeeze_w squeeze_h squeeze_c axes:I 11=squeeze_d"},
	{"ExpandDims", Unary, "3=axes:I"},
	{"Normalize", SameShape, "across_spatial channel_shared eps:f scale_data_size across_channel 9=eps_mode"},
	{"Permute", Unary, "order_type"},
	{"PriorBox", General, "min_sizes:F max_sizes:F aspect_ratios:F " + variances +
		"flip clip image_width image_height step_width:f step_height:f offset:f step_mmdetection center_mmdetection"},
	{"DetectionOutput", General, "num_class nms_threshold:f nms_top_k keep_top_k confidence_threshold:f " + variances},
	{"Interp", General, "resize_type height_scale:f width_scale:f output_height output_width dynamic_target_size align_corner 9=size_expr:s"},
	{"DeconvolutionDepthWise", General, deconv2D + grouped},
	{"ShuffleChannel", SameShape, "group reverse"},
	{"InstanceNorm", SameShape, "channels eps:f affine"},
	{"Clip", SameShape, "min:f max:f"},
	{"Reorg", Unary, "stride mode"},
	{"YoloDetectionOutput", General, yolo},
	{"Quantize", SameShape, "scale_data_size"},
	{"Dequantize", SameShape, "scale_data_size bias_data_size"},
	{"Yolov3DetectionOutput", General, yolo + "mask:B anchors_scale:F"},
	{"PSROIPooling", General, region + "output_dim"},
	{"ROIAlign", General, region + "sampling_ratio aligned version"},
	{"Packing", Unary, "out_elempack use_padding cast_type_from cast_type_to"},
	{"Requantize", SameShape, "scale_in_data_size scale_out_data_size bias_data_size activation_type activation_params:F"},
	{"Cast", SameShape, "type_from type_to"},
	{"HardSigmoid", SameShape, "alpha:f beta:f"},
	{"SELU", SameShape, "alpha:f lambda:f"},
	{"HardSwish", SameShape, "alpha:f beta:f"},
	{"Noop", Source, ""},
	{"PixelShuffle", Unary, "upscale_factor mode"},
	{"DeepCopy", SameShape, ""},
	{"Mish", SameShape, ""},
	{"StatisticsPooling", Unary, "include_stddev"},
	{"Swish", SameShape, ""},
	{"Gemm", Source, "alpha:f beta:f transA transB constantA constantB constantC constantM constantN constantK constant_broadcast_type_C " +
		"output_N1M output_elempack output_elemtype output_transpose 18=quantize_term 20=constant_TILE_M constant_TILE_N constant_TILE_K"},
	{"GroupNorm", SameShape, "group channels eps:f affine"},
	{"LayerNorm", SameShape, "affine_size eps:f affine"},
	{"Softplus", SameShape, ""},
	{"GRU", General, recurrent},
	{"MultiHeadAttention", General, "embed_dim num_heads weight_data_size kdim vdim attn_mask scale:f kv_cache 18=quantize_term"},
	{"GELU", SameShape, "fast_gelu"},
	{"Convolution1D", General, conv1D},
	{"Pooling1D", Unary, pool1D},
	{"ConvolutionDepthWise1D", General, conv1D + grouped},
	{"Convolution3D", Unary, conv3D},
	{"ConvolutionDepthWise3D", Unary, conv3D + grouped},
	{"Pooling3D", Unary, pool3D},
	{"MatMul", General, "transB"},
	{"Deconvolution1D", General, deconv1D},
	{"DeconvolutionDepthWise1D", General, deconv1D + grouped},
	{"Deconvolution3D", Unary, deconv3D},
	{"DeconvolutionDepthWise3D", Unary, deconv3D + grouped},
	{"Einsum", General, "equation:I"},
	{"DeformableConv2D", General, filter + window2D},
	{"GLU", Unary, "axis"},
	{"Fold", Unary, window2D + "20=output_w output_h"},
	{"Unfold", Unary, window2D + "18=pad_value:f"},
	{"GridSample", General, "sample_type padding_mode align_corner permute_fusion"},
	{"CumulativeSum", SameShape, "axis"},
	{"CopyTo", General, offsets},
	{"Erf", SameShape, ""},
	{"Diag", Unary, "diagonal"},
	{"CELU", SameShape, "alpha:f"},
	{"Shrink", SameShape, "bias:f lambd:f"},
	{"RMSNorm", SameShape, "affine_size eps:f affine"},
	{"Spectrogram", Unary, "n_fft power hoplen winlen window_type center pad_type normalized onesided"},
	{"InverseSpectrogram", Unary, "n_fft returns hoplen winlen window_type center 7=normalized"},
	{"Flip", SameShape, "axes:I"},
	{"SDPA", General, "5=attn_mask scale:f kv_cache 18=int8_scale_term"},
	{"RotaryEmbed", General, "interleaved"},
}
