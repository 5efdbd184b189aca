package report

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/sarif"
)

func sarifRun(t *testing.T, r *result.Report, threshold result.Severity) sarif.Run {
	t.Helper()
	var log sarif.Log
	require.NoError(t, json.Unmarshal([]byte(render(t, r, Options{Format: "sarif", Threshold: threshold})), &log))
	return log.Runs[0]
}

func TestOnlyWhatNeedsAttentionIsAnAlert(t *testing.T) {
	inProject(t, counterSource)
	r := mixed(t)
	r.Shard = "1/2"
	levels := func(threshold result.Severity) (levels []string) {
		for _, entry := range sarifRun(t, r, threshold).Results {
			levels = append(levels, entry.Kind+" "+entry.Level)
		}
		return levels
	}
	assert.Equal(t, []string{"fail error", "fail warning"}, levels(result.Error))
	assert.Equal(t, []string{"fail error", "fail warning", "fail note"}, levels(result.Note))
	r.Findings[1].Suppressed = "benign"
	assert.Equal(t, []string{"fail error"}, levels(result.Warning))

	run := sarifRun(t, r, result.Warning)
	assert.Len(t, run.Properties["otherResults"], 4)
	assert.Contains(t, fmt.Sprint(run.Properties["otherResults"]), "justification:benign kind:inSource")
	notifications := run.Invocations[0].Notifications
	require.Len(t, notifications, 2)
	assert.Contains(t, notifications[0].Message.Text, "Not checked: this is only shard 1/2")
	assert.Equal(t, "Not decided: order violation on count: out of time", notifications[1].Message.Text)
}

func TestSARIFHasWhatCodeScanningRequires(t *testing.T) {
	inProject(t, counterSource)
	f := lostUpdate(0)
	f.Variables, f.Accesses[0].File, f.Fix = []string{"buf[0](x){1}"}, "my dir/a#b.c", maskTick(t)
	run := sarifRun(t, finished(t, f), result.Warning)
	for _, rule := range run.Tool.Driver.Rules {
		assert.NotContains(t, []string{rule.ID, rule.ShortDescription.Text, rule.FullDescription.Text, rule.Help.Text}, "")
	}
	alert := run.Results[0]
	var steps []string
	for _, flow := range alert.CodeFlows {
		for _, thread := range flow.ThreadFlows {
			for _, step := range thread.Locations {
				region := step.Location.Physical.Region
				assert.Equal(t, "counter.c", step.Location.Physical.Artifact.URI)
				assert.True(t, region.StartLine > 0 && region.EndLine == region.StartLine && 0 < region.StartColumn && region.StartColumn < region.EndColumn)
				steps = append(steps, fmt.Sprint(thread.ID, step.ExecutionOrder))
			}
		}
	}
	assert.Equal(t, []string{"main1", "main5", "tick2", "tick3", "tick4", "1", "2", "3", "4", "5"}, steps)
	assert.Equal(t, sarif.Region{StartLine: 7, StartColumn: 11, EndLine: 7, EndColumn: 16}, alert.RelatedLocations[1].Physical.Region, "columns count characters")
	assert.Contains(t, alert.Message.Text, `buf\[0\](x){{1}}`)
	assert.Contains(t, alert.Message.Text, "[write in main](2)")
	assert.Equal(t, "my%20dir/a%23b.c", alert.Locations[0].Physical.Artifact.URI)
	assert.Equal(t, sarif.Replacement{Deleted: sarif.Region{StartLine: 6, StartColumn: 1, EndLine: 6, EndColumn: 1}, Inserted: sarif.Content{Text: "\tmask();\n"}},
		alert.Fixes[0].Changes[0].Replacements[0])
}

func TestAlertsKeepTheirIdentity(t *testing.T) {
	inProject(t, counterSource)
	hashes := func(findings ...result.Finding) (hashes []string) {
		for _, alert := range sarifRun(t, finished(t, findings...), result.Warning).Results {
			assert.NotEmpty(t, alert.PartialFingerprints["irqcheck/v1"])
			hashes = append(hashes, alert.PartialFingerprints["primaryLocationLineHash"])
		}
		return hashes
	}
	other := lostUpdate(0)
	other.Cause = "total"
	before := hashes(lostUpdate(0), other)
	assert.NotEqual(t, before[0], before[1], "two causes on one line")
	writeFile(t, "counter.c", "\n\n"+counterSource)
	moved := lostUpdate(2)
	moved.Accesses[1].Line = 8
	assert.Equal(t, before[:1], hashes(moved), "another finding of the cause, on other lines")
}
