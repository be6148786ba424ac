// == edges: CUDA 13's forms of the calls on graphs and contexts, where the argument that HIP lacks is null
// Serves: {cuda,cu}Graph{GetEdges,AddDependencies,RemoveDependencies}/5 {cuda,cu}GraphNodeGet{Dependencies,DependentNodes}/4
// Serves: cudaStreamGetCaptureInfo/{2,4,5,6,7} cudaStreamUpdateCaptureDependencies/5 cuCtxCreate/4 CUctxCreateParams
// Needs: calls
#if defined(__cplusplus) && defined(REDDEN_FOR_HIP)
namespace redden { using Null = decltype(nullptr); }
REDDEN_FORM hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t* from, hipGraphNode_t* to, redden::Null, size_t* count) {
  return hipGraphGetEdges(graph, from, to, count);
}
REDDEN_FORM hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to, redden::Null, size_t count) {
  return hipGraphAddDependencies(graph, from, to, count);
}
REDDEN_FORM hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to, redden::Null, size_t count) {
  return hipGraphRemoveDependencies(graph, from, to, count);
}
REDDEN_FORM hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t* found, redden::Null, size_t* count) {
  return hipGraphNodeGetDependencies(node, found, count);
}
REDDEN_FORM hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t* found, redden::Null, size_t* count) {
  return hipGraphNodeGetDependentNodes(node, found, count);
}
REDDEN_FORM hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t* nodes, redden::Null, size_t count, unsigned flags) {
  return hipStreamUpdateCaptureDependencies(stream, nodes, count, flags);
}
REDDEN_FORM hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long* id = nullptr,
                                    hipGraph_t* graph = nullptr, const hipGraphNode_t** nodes = nullptr, size_t* count = nullptr) {
  return hipStreamGetCaptureInfo_v2(stream, status, id, graph, nodes, count);
}
REDDEN_FORM hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long* id, hipGraph_t* graph,
                                    const hipGraphNode_t** nodes, redden::Null, size_t* count) {
  return hipStreamGetCaptureInfo_v2(stream, status, id, graph, nodes, count);
}
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
// It has no fields to set.
struct CUctxCreateParams {};
REDDEN_FORM hipCtxCreate(hipCtx_t* context, const CUctxCreateParams*, unsigned flags, hipDevice_t device) {
  return hipCtxCreate(context, flags, device);
}
#pragma GCC diagnostic pop
#endif
