from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('datasets', '0003_objects_by_image'),
    ]

    operations = [
        migrations.AddIndex(
            model_name='image',
            index=models.Index(fields=['dataset', 'scene', 'frame'], name='datasets_im_dataset_ae8287_idx'),
        ),
    ]
