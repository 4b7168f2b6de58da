package attachments

import (
	"cmp"
	"context"
	"fmt"

	"github.com/elizago/elizago"
)

// A file's record is stored before its passages and deleted after them, so that a crash leaves none without one.

// batchSize is how many passages go into one commit: few enough that other turns do not wait long.
const batchSize = 256

func fileID(message elizago.ID, index int) elizago.ID {
	return elizago.ScopedID(message, fmt.Sprint("attachment ", index))
}

// keep stores the passages of a message's attachment, as [elizago.TableFiles] describes.
func keep(ctx context.Context, store elizago.MemoryStore, message elizago.Memory, index int, passages []elizago.Passage) error {
	if len(passages) == 0 {
		return nil
	}
	size := 0
	for _, passage := range passages {
		size += len(passage.Text)
	}
	attachment := message.Content.Attachments[index]
	attachment.Title, attachment.URL, attachment.Text = cmp.Or(nameOf(attachment), "attachment"), "", ""
	file := elizago.Memory{
		ID: fileID(message.ID, index), Table: elizago.TableFiles,
		EntityID: message.EntityID, RoomID: message.RoomID, WorldID: message.WorldID, CreatedAt: message.CreatedAt,
		Content:  elizago.Content{InReplyTo: message.ID, Attachments: []elizago.Attachment{attachment}},
		Metadata: map[string]any{"passages": len(passages), "bytes": size, "index": index},
	}
	batch := []elizago.Memory{file}
	for position, passage := range passages {
		memory := passage.Memory("")
		memory.ID, memory.Table, memory.Metadata["position"] = passageID(file.ID, position), elizago.TablePassages, position
		memory.EntityID, memory.RoomID, memory.WorldID, memory.CreatedAt = file.ID, file.RoomID, file.WorldID, file.CreatedAt
		if batch = append(batch, memory); len(batch) == batchSize || position == len(passages)-1 {
			if err := store.PutMemories(ctx, batch...); err != nil {
				return err
			}
			batch = nil
		}
	}
	if len(passages) <= batchSize {
		return nil
	}
	// The first search indexes them, which can take longer than a provider has.
	_, err := store.SearchMemories(ctx, elizago.MemoryQuery{Table: elizago.TablePassages, RoomID: file.RoomID, Limit: 1}, "index")
	return err
}

func passageID(file elizago.ID, position int) elizago.ID {
	return elizago.ScopedID(file, fmt.Sprint("passage ", position))
}

// Forget deletes what was stored of a message's attachments, but for those that stay where they are.
func Forget(ctx context.Context, store elizago.MemoryStore, message elizago.Memory, staying []elizago.Attachment) error {
	if message.Table != elizago.TableMessages {
		return nil
	}
	for i, was := range message.Content.Attachments {
		if i < len(staying) && staying[i].Title == was.Title && (staying[i].URL == was.URL || was.URL == "") {
			continue
		}
		id := fileID(message.ID, i)
		_, err := elizago.DeleteMatching(ctx, store, elizago.MemoryQuery{Table: elizago.TablePassages, RoomID: message.RoomID, EntityID: id}, nil)
		if err == nil {
			err = store.DeleteMemories(ctx, id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
