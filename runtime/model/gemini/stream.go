package gemini

import (
	"cmp"
	"encoding/json"
	"iter"
	"reflect"
	"strings"

	"google.golang.org/genai"

	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/internal/provider"
)

// A draft is a reply that is still arriving.
type draft struct {
	resp model.Response
	// Unsigned text of one kind gathers here, until another part comes.
	text    strings.Builder
	thought bool
}

func readChunks(chunks iter.Seq2[*genai.GenerateContentResponse, error], sink *provider.Sink) (*model.Response, error) {
	var d draft
	resp := &d.resp
	for chunk, err := range chunks {
		if err != nil {
			return nil, err
		}
		resp.ID, resp.Model = cmp.Or(chunk.ResponseID, resp.ID), cmp.Or(chunk.ModelVersion, resp.Model)
		if u := chunk.UsageMetadata; u != nil {
			resp.Usage = model.Usage{
				Input:     int64(u.PromptTokenCount) + int64(u.ToolUsePromptTokenCount),
				Output:    int64(u.CandidatesTokenCount) + int64(u.ThoughtsTokenCount),
				CacheRead: int64(u.CachedContentTokenCount),
				Reasoning: int64(u.ThoughtsTokenCount),
			}
		}
		if f := chunk.PromptFeedback; f != nil && f.BlockReason != "" {
			resp.Stop, resp.StopDetail = model.StopRefused, string(f.BlockReason)
		}
		if len(chunk.Candidates) == 0 || chunk.Candidates[0] == nil || chunk.Candidates[0].Index != 0 {
			continue
		}
		candidate := chunk.Candidates[0]
		if reason := candidate.FinishReason; reason != "" && reason != genai.FinishReasonUnspecified {
			resp.Stop, resp.StopDetail = stop(reason), string(reason)
		}
		if candidate.Content == nil {
			continue
		}
		for _, part := range candidate.Content.Parts {
			if part == nil {
				continue
			}
			if err := sink.Count(d.add(part, sink)); err != nil {
				return nil, err
			}
		}
	}
	if resp.Stop == "" {
		return nil, provider.ErrBrokenOff
	}
	d.flush()
	return resp, nil
}

// add takes a part and returns its size. A signed part is never merged with
// another, as the signature must go back on the part that it came on.
func (d *draft) add(in *genai.Part, sink *provider.Sink) int {
	kind := model.DeltaText
	if in.Thought {
		kind = model.DeltaReasoning
	}
	sink.Emit(kind, in.Text)

	m := mark{Signature: in.ThoughtSignature}
	var out model.Part
	switch call := in.FunctionCall; {
	case call != nil:
		args, _ := call.Args[argsKey].(string)
		out, m.HasID = model.Call{ID: call.ID, Name: call.Name, Args: args}.Part(), call.ID != ""
		out.Opaque = opaque(m)
	case in.Text == "" && !reflect.DeepEqual(in, &genai.Part{Thought: in.Thought, ThoughtSignature: in.ThoughtSignature}):
		out = model.Part{Kind: model.KindOpaque, Opaque: opaque(in)}
	case len(m.Signature) > 0:
		out = textPart(in.Text, in.Thought, m)
	default:
		if in.Thought != d.thought {
			d.flush()
		}
		d.thought = in.Thought
		d.text.WriteString(in.Text)
		return len(in.Text)
	}
	d.flush()
	d.resp.Message.Parts = append(d.resp.Message.Parts, out)
	if out.Call != nil {
		return len(out.Call.Args) + len(out.Opaque)
	}
	return len(out.Text) + len(out.Opaque)
}

func (d *draft) flush() {
	if d.text.Len() > 0 {
		d.resp.Message.Parts = append(d.resp.Message.Parts, textPart(d.text.String(), d.thought, mark{}))
		d.text.Reset()
	}
}

func textPart(text string, thought bool, m mark) model.Part {
	part := model.Text(text)
	if thought {
		part.Kind = model.KindReasoning
	}
	if thought || len(m.Signature) > 0 {
		part.Opaque = opaque(m)
	}
	return part
}

func opaque(v any) string {
	text, _ := json.Marshal(v) // it was read from JSON
	return string(text)
}

func stop(reason genai.FinishReason) model.Stop {
	switch reason {
	case genai.FinishReasonStop:
		return model.StopEnd
	case genai.FinishReasonMaxTokens, genai.FinishReasonContinuation:
		return model.StopLength
	case genai.FinishReasonSafety, genai.FinishReasonRecitation, genai.FinishReasonBlocklist,
		genai.FinishReasonProhibitedContent, genai.FinishReasonSPII, genai.FinishReasonModelArmor,
		genai.FinishReasonImageSafety, genai.FinishReasonImageProhibitedContent, genai.FinishReasonImageRecitation:
		return model.StopRefused
	case genai.FinishReasonMalformedFunctionCall, genai.FinishReasonUnexpectedToolCall:
		return model.StopMalformed
	}
	return model.StopOther
}
