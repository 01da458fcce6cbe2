-- Every criterion, as the source of an expression that makes it, followed by the {input, target} pairs to try it on.
-- They are written as in layers.lua, and a number stands for itself.
local function given(values) return function() return torch.Tensor(values) end end
local signs, classes = given{1, -1, -1, 1}, given{3, 1, 2, 3}
local labels = given{{1, 0, 1}, {0, 0, 1}}
local weights = 'torch.Tensor{1, 2, 0.5}'

return {
   {'nn.MSECriterion()', {'3', '3'}, {'2x3', '6'}},
   {'nn.MSECriterion(false)', {'2x3', '2x3'}},
   {'nn.WeightedMSECriterion(' .. weights .. ')', {'3', '3'}, {'2x3', '2x3'}},
   {'nn.SpatialAutoCropMSECriterion()', {'1x2x3x2', '1x2x3x2'}},
   {'nn.SpatialAutoCropMSECriterion(false)', {'2x3x2', '2x6x5'}, unlike = 'Torch7 does not crop in the backward pass'},
   {'nn.ClassSimplexCriterion(3)', {'3', 2}, {'4x3', classes}},
   {'nn.DistanceRatioCriterion()', {{'+4', '+4'}, '1'}},
   {'nn.AbsCriterion()', {'3', '3'}, {'2x3', '2x3'}},
   {'nn.SmoothL1Criterion()', {'3', '3'}, {'4x3', '4x3'}},
   {'nn.L1Cost()', {'2x3', '1'}},
   {'nn.DistKLDivCriterion()', {'3', '+3'}, {'2x3', labels}},
   {'nn.BCECriterion()', {'+3', '+3'}, {'+2x3', labels}},
   {'nn.BCECriterion(' .. weights .. ', false)', {'+2x3', labels}},
   {'nn.ClassNLLCriterion()', {'3', 2}, {'4x3', classes}},
   {'nn.ClassNLLCriterion(' .. weights .. ')', {'3', 2}, {'4x3', classes}},
   {'nn.ClassNLLCriterion(nil, false, 3)', {'4x3', classes}},
   {'nn.SpatialClassNLLCriterion(' .. weights .. ')', {'2x3x1x2', given{{{1, 3}}, {{2, 2}}}}},
   {'nn.CrossEntropyCriterion()', {'3', 2}, {'1x3', given{2}}, {'4x3', classes}, {'4x3x1x1', classes}},
   {'nn.CrossEntropyCriterion(' .. weights .. ', false)', {'4x3', classes}},
   {'nn.MarginCriterion(0.4)', {'4', signs}},
   {'nn.SoftMarginCriterion()', {'4', signs}},
   {'nn.MultiMarginCriterion()', {'3', 2}, {'4x3', classes}},
   {'nn.MultiMarginCriterion(2, ' .. weights .. ', 0.5)', {'3', 2}, {'4x3', classes}},
   {'nn.MultiLabelMarginCriterion()', {'3', given{3, 1, 0}}, {'2x3', given{{3, 1, 0}, {2, 0, 0}}}},
   {'nn.MultiLabelSoftMarginCriterion(' .. weights .. ')', {'3', given{1, 0, 1}}, {'2x3', labels}},
   {'nn.MarginRankingCriterion(0.5)', {{'1', '1'}, -1}, {{'4', '4'}, signs}},
   {'nn.HingeEmbeddingCriterion(0.5)', {'+1', -1}, {'+4', signs}},
   {'nn.L1HingeEmbeddingCriterion(5)', {{'3', '3'}, 1}, {{'3', '3'}, -1}},
   {'nn.CosineEmbeddingCriterion(-0.5)', {{'3', '3'}, 1}, {{'3', '3'}, -1}, {{'4x3', '4x3'}, signs}},
   {'nn.MultiCriterion():add(nn.MSECriterion(), 0.5):add(nn.AbsCriterion())', {'2x3', '2x3'}},
   {'nn.ParallelCriterion():add(nn.MSECriterion(), 0.5):add(nn.ClassNLLCriterion())', {{'2', '4x3'}, {'2', classes}}},
   {'nn.ParallelCriterion(true):add(nn.MSECriterion(), 0.5):add(nn.AbsCriterion())', {{'3', '3'}, '3'}},
   {'nn.ModuleCriterion(nn.MSECriterion(), nn.Tanh(), nn.Abs())', {'3', '3'}},
}
